name: Set up jlci
description: Gets the jlci binary that belongs to this commit of the action. It puts nothing on PATH.

outputs:
  path:
    description: The jlci executable.
    value: ${{ steps.find.outputs.path }}

runs:
  using: composite
  steps:
    - id: find
      name: Look in this job and in the release
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/setup.sh" find

    # Restore and save are separate steps because a post step loses its context two composite actions deep.
    # A dependency update's tests can write to their branch's cache, and the report job may hold a write token.
    - if: >-
        steps.find.outputs.found != 'true' &&
        !startsWith(github.head_ref || github.ref_name, 'dependabot') &&
        !startsWith(github.head_ref || github.ref_name, 'renovate') &&
        !startsWith(github.head_ref || github.ref_name, 'compathelper/')
      uses: actions/cache/restore@v6
      continue-on-error: true
      with:
        path: ${{ steps.find.outputs.path }}
        key: ${{ steps.find.outputs.cache-key }}

    - id: build
      if: steps.find.outputs.found != 'true'
      name: Build, unless the cache had it
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/setup.sh" build

    - if: steps.build.outputs.needs-go != ''
      uses: actions/setup-go@v7
      with:
        go-version: ${{ steps.build.outputs.needs-go }}
        cache: false

    - id: build-again
      if: steps.build.outputs.needs-go != ''
      name: Build with the new Go
      shell: bash
      env:
        EARLIER_PATH: ${{ steps.build.outputs.earlier-path }}
        EARLIER_GOTOOLCHAIN: ${{ steps.build.outputs.earlier-gotoolchain }}
      run: bash "$GITHUB_ACTION_PATH/setup.sh" build-after-setup-go

    - if: steps.build.outputs.built == 'true' || steps.build-again.outputs.built == 'true'
      uses: actions/cache/save@v6
      continue-on-error: true
      with:
        path: ${{ steps.find.outputs.path }}
        key: ${{ steps.find.outputs.cache-key }}
