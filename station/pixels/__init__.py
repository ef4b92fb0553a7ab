"""Work on every pixel of a frame. It is handed the estimator as a plain function."""
