# The other family of MPI libraries, which cannot share an environment with Open MPI.
name: edgemill-mpich
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpich
