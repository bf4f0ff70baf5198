"""The Celery app and its thin tasks over the league."""
