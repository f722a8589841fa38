// What the kernels need of OpenCL's library, from the compiler's built-ins.
#define GROUP_SIZE 64

static uint local_id(void) { return __builtin_amdgcn_workitem_id_x(); }
static uint group_id(void) { return __builtin_amdgcn_workgroup_id_x(); }
static uint global_id(void) { return group_id() * GROUP_SIZE + local_id(); }

static void sync_group(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
