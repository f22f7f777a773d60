"""JSON, serializer fields, pagination and the OpenAPI schema."""
