"""What can be learned from saved answers, with no model and no Java loaded."""
