# config/ratios.yaml is embedded as one string.
$(BUILD)/gen/ratios.inc: config/ratios.yaml mk/config.mk
	@mkdir -p $(@D)
	@$(call embed,$<) >$@

$(foreach kind,obj san,$(call objects,$(kind),config/ratios.c)): $(BUILD)/gen/ratios.inc

# Nearly every file uses the signals' ids, so build.mk makes those before any object.
$(BUILD)/gen/signal_%.inc: config/signals.yaml config/signals.awk
	@mkdir -p $(@D)
	@LC_ALL=C awk -v part=$* -f config/signals.awk $< >$@

$(foreach kind,obj san,$(call objects,$(kind),config/signals.c)): $(BUILD)/gen/signal_definitions.inc
