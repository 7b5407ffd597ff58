"""Making the splats that people already have searchable, with or without their photos."""
