hopwave_test(base_test SOURCES base_test.cc cgroup_test.cc)
