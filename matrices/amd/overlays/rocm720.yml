role: gate
suffix: -rocm720
rocm_version: rocm720
rocm_label: "7.2"
runner_arch: mi300
deepseek_v4: true
prebuilt_image: true
fast_moe_loading: true
