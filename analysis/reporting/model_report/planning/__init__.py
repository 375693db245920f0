"""From the settings to the rows and the models that they ask for, and what can be refused early."""
