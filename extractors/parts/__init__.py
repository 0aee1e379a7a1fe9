"""Labels the parts of line drawings: sketchify, route, correct."""
