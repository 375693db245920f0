"""One model from several completed data sets, whether imputed here or brought by the user."""
