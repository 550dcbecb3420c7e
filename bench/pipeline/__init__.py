"""The one path from settings to rows: plan, denoise, score. docs/architecture.md follows it."""
