"""Whether predicted risks agree with how often the event happens."""
