# For rattler-build; `make conda` runs it. It takes the program from the staged package, and leaves
# the libraries to conda, so that updating OpenSSL there needs no new spindle.
package:
  name: spindle
  version: ${{ env.get("SPINDLE_VERSION") }}

source:
  path: ${{ env.get("SPINDLE_STAGE") }}
  use_gitignore: false

build:
  script:
    - cp -R bin share "$PREFIX"
    - patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$PREFIX/bin/spindle"

requirements:
  build:
    - patchelf
  run:
    - __glibc >=2.34
    # The start-up snapshot fits only the V8 that made it.
    - nodejs ==${{ env.get("NODEJS_VERSION") }}
    - openssl >=${{ env.get("OPENSSL_VERSION") }}
    - libstdcxx >=${{ env.get("GXX_VERSION") }}
    - zlib-ng ==${{ env.get("ZLIB_NG_VERSION") }}
    - hdrhistogram-c ==${{ env.get("HDR_VERSION") }}

tests:
  - script:
      - spindle -e 'assert.equal((1234.5).toLocaleString("de"), "1.234,5")'

about:
  summary: A C++ runtime that runs Node.js services unchanged
