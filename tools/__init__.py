"""What maintainers run, each by `python -m`: tuning, fitting, measuring, and the demo."""
