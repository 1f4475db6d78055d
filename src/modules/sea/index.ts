import { plainError } from '#internal/errors';

function refuse(): never {
  throw plainError(
    'ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION',
    'Operation cannot be invoked when not in a single-executable application',
  );
}

export default {
  isSea: (): boolean => false,
  getAsset: refuse,
  getAssetAsBlob: refuse,
  getAssetKeys: refuse,
  getRawAsset: refuse,
};
