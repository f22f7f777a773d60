"""What the OpenAPI schema says beyond the serializers: unions, defaults, and its closed form."""
