# It cannot share an environment with the Redis of servers.yml.
name: edgemill-redis6
channels:
  - conda-forge
  - nodefaults
dependencies:
  - redis-server=6.2
