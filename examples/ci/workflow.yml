# A GitHub Actions workflow for a repository that holds policy.c and baseline.yaml. Copy it to
# .github/workflows/, and set the repository variables PADDOCK_REPOSITORY (owner/name) and
# PADDOCK_COMMIT. With the commit pinned, only your own changes can move the results.
name: Policy regression
on: [push, pull_request]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install libraries
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git g++ meson pkg-config \
            libglib2.0-dev libsimgrid-dev libboost-dev libfyaml-dev libjansson-dev libcsv-dev \
            zlib1g-dev librandom123-dev libopenblas-dev libcadical-dev libxgboost-dev \
            libcminpack-dev
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PADDOCK_REPOSITORY }}
          ref: ${{ vars.PADDOCK_COMMIT }}
          path: paddock
      - name: Build Paddock
        run: |
          meson setup paddock/build paddock -Dcuda=disabled
          meson install -C paddock/build
      - name: Build the policy
        run: cc -O2 -ffp-contract=off -shared -fPIC policy.c -o policy.so $(pkg-config --cflags --libs paddock)
      - name: Check the baseline
        run: paddock check baseline.yaml --junit report.xml --markdown report.md
      - name: Show the table
        if: always() && hashFiles('report.md') != ''
        run: cat report.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: junit
          path: report.xml
