# Calls a model's code as the engines do.
