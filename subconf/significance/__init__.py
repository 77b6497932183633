"""Testing a network against a null model."""
