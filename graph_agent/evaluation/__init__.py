"""Many games without a platform: `playing` puts them into a checkpoint, and `results` reads them from there."""
