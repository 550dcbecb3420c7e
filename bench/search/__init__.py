"""Finding a denoiser's best setting without scoring every setting in full: `race=` and `tune`."""
