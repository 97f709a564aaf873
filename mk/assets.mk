# Compiles the viewer, www/, into the program.

ASSETS_OBJECT := $(BUILD)/generated/assets.o
APP_OBJECTS += $(ASSETS_OBJECT)
$(BUILD)/tilecast: $(ASSETS_OBJECT)

ASSET_FILES := $(sort $(shell find www -type f ! -name '.*' ! -name '*~'))

# A folder changes when a file in it is added or removed.
$(BUILD)/generated/assets.c: $(ASSET_FILES) $(shell find www -type d) mk/assets.mk
	@mkdir -p $(@D)
	@echo "embedding www/ in $@"
	@{ echo '#include "server/http/assets.h"'; \
	  echo 'const struct asset assets[] = {'; \
	  for file in $(ASSET_FILES); do \
	      printf '{"%s", "\\"%s\\"", %s, (const unsigned char[]){\n' "$${file#www}" \
	          "$$(cksum < $$file | tr ' ' -)" "$$(wc -c < $$file)"; \
	      od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; \
	      echo '0}},'; \
	  done; \
	  echo '{0}};'; } > $@

$(ASSETS_OBJECT): $(BUILD)/generated/assets.c
	$(COMPILE) -c -o $@ $<
