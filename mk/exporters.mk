$(BUILD)/gen/style.inc: exporters/status/style.css
	@mkdir -p $(@D)
	@$(call embed,$<) >$@

$(foreach kind,obj san,$(call objects,$(kind),exporters/status/page.c)): $(BUILD)/gen/style.inc

# The cost of publishing and rendering, without a kernel: build/bench/render 256 2000 30 3
$(BUILD)/bench/render: $(call objects,obj,tests/bench/render.c tests/support/sample_metrics.c) \
		$(BUILD)/obj/libmemstall.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
