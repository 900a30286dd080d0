# config/ratios.yaml is embedded in the same way as the catalog.
$(BUILD)/gen/ratios.inc: config/ratios.yaml
	@mkdir -p $(@D)
	@$(call catalog_embed,$<) >$@

$(foreach kind,obj san,$(call objects,$(kind),config/ratios.c)): $(BUILD)/gen/ratios.inc
