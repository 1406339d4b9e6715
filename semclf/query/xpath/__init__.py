"""The built-in rule engine: YAML files whose expressions are XPath 3.1."""
