"""Live OpenTelemetry traces, held until they are whole and then stored as conversations."""
