# What `make` needs to build and run Sandur.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.1.0 # builds this code in less than half the time of g++ 14
  - lld=22.1.0
  - libstdcxx-devel_linux-64=14.4.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - python=3.12
  - pip
  - libduckdb=1.5.1
  - simdjson=4.6.11
  - nlohmann_json=3.12.0
  - croaring=4.7.0
  - libdeflate=1.25
  - zlib=1.3
  - zstd=1.5.7
  - snappy=1.2.2
  - icu=78.3
  - openssl=3
  - cli11=2.7.2
  - fmt=12.2.0
  - libedit=3.1.20260512
  - indicators=2.3
  - azure-storage-blobs-cpp=12.18.0
  - azure-identity-cpp=1.13.3
  - aws-sdk-cpp=1.11.833
