"""The parts of the GPU kit. They use only the standard library, which is all that the kit carries."""
