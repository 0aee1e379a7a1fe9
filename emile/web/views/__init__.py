"""What each page shows, as plain values. The templates and the JSON API both present these."""
