"""What the engine does differently on a CUDA device. `attention`, `fusing` and `pointwise` need Triton."""
