# The PMUs that several CPUs share. Formats are those of Linux 6.12's drivers; what 6.1 lacks is
# from its arch/x86/events/intel/uncore_snbep.c and amd/uncore.c. ../README.md has the format.

- cores: [haswell, skylake, icelake]
  name: uncore_imc
  counters: 5
  format: event=config:0-7
  events:
    - {config: 0x1, counts: 0.015625 dram_read_bytes, name: data_reads, terms: "event=0x01"}
    - {config: 0x2, counts: 0.015625 dram_write_bytes, name: data_writes, terms: "event=0x02"}

- cores: [tigerlake, alderlake-p, alderlake-e, meteorlake-p, lion_coves]
  name: uncore_imc_free_running
  instances: 2
  counters: 3
  format: event=config:0-7 umask=config:8-15
  events:
    - {config: 0x20ff, counts: 0.015625 dram_read_bytes, name: data_read,
       terms: "event=0xff,umask=0x20"}
    - {config: 0x30ff, counts: 0.015625 dram_write_bytes, name: data_write,
       terms: "event=0xff,umask=0x30"}

- cores: [haswellx, broadwellx, skylakex, cascadelakex]
  name: uncore_imc
  instances: 6
  counters: 4
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15
  events:
    - {config: 0x304, counts: 0.015625 dram_read_bytes, name: cas_count_read,
       terms: "event=0x04,umask=0x03"}
    - {config: 0xc04, counts: 0.015625 dram_write_bytes, name: cas_count_write,
       terms: "event=0x04,umask=0x0c"}

- cores: [icelakex]
  name: uncore_imc
  instances: 8
  counters: 4
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15
  events:
    - {config: 0xf04, counts: 0.015625 dram_read_bytes, name: cas_count_read,
       terms: "event=0x04,umask=0x0f"}
    - {config: 0x3004, counts: 0.015625 dram_write_bytes, name: cas_count_write,
       terms: "event=0x04,umask=0x30"}

- cores: [sapphirerapids, emeraldrapids]
  name: uncore_imc
  instances: 8
  counters: 4
  in_6_1: no_events
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15,32-55
  events:
    - {config: 0xcf05, counts: 0.015625 dram_read_bytes, name: cas_count_read,
       terms: "event=0x05,umask=0xcf"}
    - {config: 0xf005, counts: 0.015625 dram_write_bytes, name: cas_count_write,
       terms: "event=0x05,umask=0xf0"}

- cores: [graniterapids, sierraforest, clearwaterforest]
  name: uncore_imc
  instances: 12
  counters: 4
  in_6_1: absent
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15,32-55
  events:
    - {config: 0xcf05, counts: 0.00859375 dram_read_bytes, name: cas_count_read_sch0,
       terms: "event=0x05,umask=0xcf"}
    - {config: 0xcf06, counts: 0.00703125 dram_read_bytes, name: cas_count_read_sch1,
       terms: "event=0x06,umask=0xcf"}
    - {config: 0xf005, counts: 0.00859375 dram_write_bytes, name: cas_count_write_sch0,
       terms: "event=0x05,umask=0xf0"}
    - {config: 0xf006, counts: 0.00703125 dram_write_bytes, name: cas_count_write_sch1,
       terms: "event=0x06,umask=0xf0"}

# It counts the same traffic again, to catch a pattern that matches too much.
- cores: [icelakex, sapphirerapids]
  name: uncore_imc_free_running
  instances: 4
  counters: 3
  format: event=config:0-7 umask=config:8-15
  events:
    - {config: 0x20ff, counts: 0.015625 dram_read_bytes, name: read, terms: "event=0xff,umask=0x20"}
    - {config: 0x21ff, counts: 0.015625 dram_write_bytes, name: write,
       terms: "event=0xff,umask=0x21"}

- cores: [haswellx, broadwellx]
  name: uncore_ha
  instances: 2
  counters: 4
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15
  events:
    - {config: 0x101, counts: dram_local_requests}
    - {config: 0x201, counts: dram_remote_requests}

# A real socket has one for each core.
- cores: [skylakex, cascadelakex]
  name: uncore_cha
  instances: 2
  counters: 4
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15
  events:
    - {config: 0x150, counts: dram_local_requests}
    - {config: 0x250, counts: dram_remote_requests}

- cores: [icelakex, sapphirerapids, emeraldrapids]
  name: uncore_cha
  instances: 2
  counters: 4
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15,32-57
  events:
    - {config: 0x150, counts: dram_local_requests}
    - {config: 0x250, counts: dram_remote_requests}
    - {config: 0xc001ff00000135, counts: shared_l3_accesses}
    - {config: 0xc001fe00000135, counts: shared_l3_misses}

- cores: [graniterapids, sierraforest, clearwaterforest]
  name: uncore_cha
  instances: 2
  counters: 4
  in_6_1: absent
  format: event=config:0-7 edge=config:18 inv=config:23 thresh=config:24-31 umask=config:8-15,32-63
  events:
    - {config: 0x150, counts: dram_local_requests}
    - {config: 0x250, counts: dram_remote_requests}
    - {config: 0xc001ff00000135, counts: shared_l3_accesses}
    - {config: 0xc001fe00000135, counts: shared_l3_misses}

- cores: [amdzen1, amdzen2]
  name: amd_l3
  domain: cache
  counters: 6
  format: event=config:0-7 umask=config:8-15 slicemask=config:48-51 threadmask=config:56-63
  events:
    - {config: 0xff04, counts: shared_l3_accesses}
    - {config: 0x104, counts: shared_l3_misses}

- cores: [amdzen3, newer_zens]
  name: amd_l3
  domain: cache
  counters: 6
  format: event=config:0-7 umask=config:8-15 coreid=config:42-44 enallslices=config:46
    enallcores=config:47 sliceid=config:48-50 threadmask=config:56-57
  events:
    - {config: 0xff04, counts: shared_l3_accesses}
    - {config: 0x104, counts: shared_l3_misses}

- cores: [amdzen1]
  name: amd_df
  domain: node
  counters: 4
  format: event=config:0-7,32-35,59-60 umask=config:8-15
  events:
    - counts: 0.015625 dram_bytes
      config: [0x3807, 0x3847]

- cores: [amdzen2, amdzen3]
  name: amd_df
  counters: 4
  format: event=config:0-7,32-35,59-60 umask=config:8-15
  events:
    - counts: 0.015625 dram_bytes
      config: [0x3807, 0x3847, 0x3887, 0x38c7, 0x100003807, 0x100003847, 0x100003887, 0x1000038c7]

- cores: [amdzen4]
  name: amd_df
  counters: 16
  format: event=config:0-7,32-37 umask=config:8-15,24-27
  events:
    - counts: 0.0125 dram_read_bytes
      config: [0x700fe1f, 0x700fe5f, 0x700fe9f, 0x700fedf, 0x10700fe1f, 0x10700fe5f, 0x10700fe9f,
               0x10700fedf, 0x20700fe1f, 0x20700fe5f, 0x20700fe9f, 0x20700fedf]
    - counts: 0.003125 dram_read_bytes
      config: [0xb00fe1f, 0xb00fe5f, 0xb00fe9f, 0xb00fedf, 0x10b00fe1f, 0x10b00fe5f, 0x10b00fe9f,
               0x10b00fedf, 0x20b00fe1f, 0x20b00fe5f, 0x20b00fe9f, 0x20b00fedf]
    - counts: 0.0125 dram_write_bytes
      config: [0x700ff1f, 0x700ff5f, 0x700ff9f, 0x700ffdf, 0x10700ff1f, 0x10700ff5f, 0x10700ff9f,
               0x10700ffdf, 0x20700ff1f, 0x20700ff5f, 0x20700ff9f, 0x20700ffdf]
    - counts: 0.003125 dram_write_bytes
      config: [0xb00ff1f, 0xb00ff5f, 0xb00ff9f, 0xb00ffdf, 0x10b00ff1f, 0x10b00ff5f, 0x10b00ff9f,
               0x10b00ffdf, 0x20b00ff1f, 0x20b00ff5f, 0x20b00ff9f, 0x20b00ffdf]

- cores: [amdzen5]
  name: amd_df
  counters: 16
  format: event=config:0-7,32-37 umask=config:8-15,24-27
  events:
    - counts: 0.015625 dram_read_bytes
      config: [0xf00fe1f, 0xf00fe5f, 0xf00fe9f, 0xf00fedf, 0x10f00fe1f, 0x10f00fe5f, 0x10f00fe9f,
               0x10f00fedf, 0x20f00fe1f, 0x20f00fe5f, 0x20f00fe9f, 0x20f00fedf]
    - counts: 0.015625 dram_write_bytes
      config: [0xf00ff1f, 0xf00ff5f, 0xf00ff9f, 0xf00ffdf, 0x10f00ff1f, 0x10f00ff5f, 0x10f00ff9f,
               0x10f00ffdf, 0x20f00ff1f, 0x20f00ff5f, 0x20f00ff9f, 0x20f00ffdf]

- cores: [newer_zens]
  name: amd_umc
  instances: 12
  per_socket: true
  counters: 4
  in_6_1: absent
  format: event=config:0-7 rdwrmask=config:8-9
  events:
    - {config: 0x10a, counts: 0.015625 dram_read_bytes}
    - {config: 0x20a, counts: 0.015625 dram_write_bytes}
