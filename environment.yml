# The toolchain and the C++ libraries. `make` installs them in .toolchain.
name: spindle
channels:
  - conda-forge
  - nodefaults
dependencies:
  # V8 comes from this package's library. Its `node` runs the build scripts and is the tests' reference.
  - nodejs=26.10.0
  - gxx=16.2.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - clang=22.1.0
  - clang-tools=22.1.0
  - compiler-rt=22.1.0
  - gtest=1.18.0
  - libboost-headers=1.91.0
  - openssl=3.6.5
  - libnghttp2=1.68.1
  - c-ares=1.34.8
  - zlib=1.3.2
  - zlib-ng=2.3.3
  - brotli=1.2.1
  - zstd=1.5.7
  - icu=78.3
  - libsqlite=3.54.1
  - hdrhistogram-c=0.11.9
  - nlohmann_json=3.12.0
  - patchelf=0.19.2
  # Servers and clients for the tests and benchmarks.
  - postgresql=18.6
  - redis-server=8.8.0
  - nginx=1.31.1
  - prometheus=2.34.0
  - wrk=4.2.0
