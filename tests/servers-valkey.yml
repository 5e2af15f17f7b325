# It cannot share an environment with the Redis of servers.yml.
name: edgemill-valkey
channels:
  - conda-forge
  - nodefaults
dependencies:
  - valkey-server
