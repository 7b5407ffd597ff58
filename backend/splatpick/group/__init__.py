"""Finding the objects: masks from SAM, matched across views through the splats that they share."""
