socket: /run/gemmd/gemmd.sock
socket_mode: 0660
allow_users: [root, 1500]
allow_groups: [root]
admin_users: [1500]
admin_groups: [root]
connections_per_user: 4096
device_memory_per_user: 0
pinned_memory_per_user: 0
descriptors_per_user: 65536
plans_per_user: 262144
state_dir: /var/lib/gemmd
log_level: info
bench_log: no
profile_log: no
check_numerics: 0
runtimes: [cuda, hip]
cuda_library: libcuda.so.1
hip_library: libamdhip64.so.7
gpus: [0, GPU-8932f937, "0000:3b:00.0"]
shares:
  - {user: root, weight: 200}
  - {group: 1500, class: latency}
cpu_threads: 0
host_memory: 64GiB
staging_memory: 1GiB
imports: yes
import_timeout: 5s
hello_timeout: 10s
stop_timeout: 10s
check_solutions: yes
hang_timeout: 1min
restart_delay: 30s
tuning: background
shipped_tuning: yes
tuning_idle: 10ms
tuning_share: 25%
tuning_time: 2s
tuning_memory: 4GiB
tuning_results: 10000
tune_at_start:
  - matmul m=4096 n=16 k=4096 type=bf16 trans_a=T
