"""What the engine and the add-on share. Imports numpy alone, and its own modules relatively."""
