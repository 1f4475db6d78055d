#pragma once

#include <zstd_errors.h>

// Applies `ROW` to each error that Node has a name for, with commas between.
#define SPINDLE_ZSTD_ERRORS(ROW)                                                                \
  ROW(ZSTD_error_no_error), ROW(ZSTD_error_GENERIC), ROW(ZSTD_error_prefix_unknown),            \
      ROW(ZSTD_error_version_unsupported), ROW(ZSTD_error_frameParameter_unsupported),          \
      ROW(ZSTD_error_frameParameter_windowTooLarge), ROW(ZSTD_error_corruption_detected),       \
      ROW(ZSTD_error_checksum_wrong), ROW(ZSTD_error_literals_headerWrong),                     \
      ROW(ZSTD_error_dictionary_corrupted), ROW(ZSTD_error_dictionary_wrong),                   \
      ROW(ZSTD_error_dictionaryCreation_failed), ROW(ZSTD_error_parameter_unsupported),         \
      ROW(ZSTD_error_parameter_combination_unsupported), ROW(ZSTD_error_parameter_outOfBound),  \
      ROW(ZSTD_error_tableLog_tooLarge), ROW(ZSTD_error_maxSymbolValue_tooLarge),               \
      ROW(ZSTD_error_maxSymbolValue_tooSmall), ROW(ZSTD_error_stabilityCondition_notRespected), \
      ROW(ZSTD_error_stage_wrong), ROW(ZSTD_error_init_missing),                                \
      ROW(ZSTD_error_memory_allocation), ROW(ZSTD_error_workSpace_tooSmall),                    \
      ROW(ZSTD_error_dstSize_tooSmall), ROW(ZSTD_error_srcSize_wrong),                          \
      ROW(ZSTD_error_dstBuffer_null), ROW(ZSTD_error_noForwardProgress_destFull),               \
      ROW(ZSTD_error_noForwardProgress_inputEmpty)
