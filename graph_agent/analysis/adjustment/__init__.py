"""`--adjust`: ratings with the luck of the deal taken out, by control variates that cost no model call."""
