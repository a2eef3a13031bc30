"""Documents to a Model: settings, counting, fitting and validation; tuning, comparison, audit."""
