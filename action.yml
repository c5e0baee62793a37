name: Install samekey
description: Builds samekey once, caches the program, and puts it on the PATH.

inputs:
  git:
    description: A git URL to build samekey from. By default, this action's own commit is built.
    default: ""
  ref:
    description: The branch, tag or full commit hash at that URL.
    default: HEAD

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" find
      env:
        SAMEKEY_GIT: ${{ inputs.git }}
        SAMEKEY_REF: ${{ inputs.ref }}
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.source.outputs.root }}
        key: ${{ steps.source.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" build
      env:
        SAMEKEY_SOURCE: ${{ steps.source.outputs.folder }}
    # Saved at once: a cache that waits for the end of the job is lost whenever samekey finds a fault.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.source.outputs.root }}
        key: ${{ steps.source.outputs.key }}
