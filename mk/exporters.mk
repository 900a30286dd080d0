# Scrapes are compressed by ISA-L where it is installed, and otherwise, or with ISAL=no, by zlib.
ISAL ?= $(shell $(PKG_CONFIG) --exists libisal && echo yes)
ifeq ($(ISAL),yes)
PACKAGES += libisal
PACKAGE_CFLAGS += -DHAVE_ISAL $(shell $(PKG_CONFIG) --cflags libisal)
endif

# The cost of publishing and rendering, without a kernel: build/bench/render 256 2000 30 3
$(BUILD)/bench/render: $(call objects,obj,tests/bench/render.c tests/support/sample_snapshot.c) \
		$(BUILD)/obj/libmemstall.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
