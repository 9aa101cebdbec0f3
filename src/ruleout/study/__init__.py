"""Settings, the pipeline, the study folder, and the experiments of the thesis."""
