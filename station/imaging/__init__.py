"""From raw frames to linear responses of patches and regions."""
