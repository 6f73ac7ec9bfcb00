// Where the public graphs with known answers are. They are not part of the project.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace hopwave::testing {

// $HOPWAVE_DATA_DIR, or else the folder that the build was configured with.
inline std::filesystem::path DataDir() {
  const char* chosen = std::getenv("HOPWAVE_DATA_DIR");
  return chosen != nullptr ? chosen : HOPWAVE_DATA_DIR;
}

}  // namespace hopwave::testing

#define SKIP_WITHOUT_DATA()                                        \
  if (!std::filesystem::is_directory(hopwave::testing::DataDir())) \
  GTEST_SKIP() << "no public graphs in " << hopwave::testing::DataDir()
