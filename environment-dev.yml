# What `make test` and `make lint` add to environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - compiler-rt=22.1.0
  - gtest=1.17.0
  - rapidcheck=2023.4.13
  - openjdk=17
  - maven=3.9
  - minio-server=2025.01.20.14.49.07
