#include "base/cgroup.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace spindle {
namespace {

class CgroupTest : public testing::Test {
 protected:
  CgroupTest() { EXPECT_NE(mkdtemp(mount_.data()), nullptr); }
  ~CgroupTest() override { std::filesystem::remove_all(mount_); }

  void put(const std::string& file, const char* text) {
    const std::filesystem::path path = mount_ + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  Cgroup member(const char* membership) const {
    return {.membership = membership, .mount = mount_};
  }

 private:
  std::string mount_ = testing::TempDir() + "cgroup-XXXXXX";
};

TEST_F(CgroupTest, TheTightestLimitOfAnyAncestorCounts) {
  put("/pod/cpu.max", "150000 100000");
  put("/pod/app/cpu.max", "max 100000");
  put("/pod/memory.max", "3000");
  put("/pod/app/memory.max", "max");
  put("/pod/app/memory.high", "2000");
  EXPECT_EQ(member("0::/pod/app\n").cpu_limit_in_cores(), 1.5);
  EXPECT_EQ(member("0::/pod/app\n").memory_limit_in_bytes(), 2000);
  EXPECT_EQ(member("0::/pod\n").memory_limit_in_bytes(), 3000);
  EXPECT_EQ(member("0::/\n").memory_limit_in_bytes(), std::nullopt);
}

TEST_F(CgroupTest, AVersionOneContainerSeesItsGroupAtTheTopOfTheMount) {
  put("/cpu/cpu.cfs_quota_us", "200000");
  put("/cpu/cpu.cfs_period_us", "100000");
  put("/memory/memory.limit_in_bytes", "9223372036854771712");
  const Cgroup group = member("5:cpuset:/a\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n");
  EXPECT_EQ(group.cpu_limit_in_cores(), 2);
  EXPECT_EQ(group.memory_limit_in_bytes(), std::nullopt);
}

}  // namespace
}  // namespace spindle
