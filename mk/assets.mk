# Compiles the viewer, www/, into the program.

ASSETS_OBJECT := $(BUILD)/generated/assets.o
APP_OBJECTS += $(ASSETS_OBJECT)
$(BUILD)/tilecast: $(ASSETS_OBJECT)

WWW_FILES := $(sort $(shell find www -type f ! -name '.*' ! -name '*~'))
# A folder changes when a file in it is added or removed.
WWW := $(WWW_FILES) $(shell find www -type d) mk/assets.mk
SERVED := $(BUILD)/generated/www

# The start of every page that plays by itself. The viewer fetches it to save one.
PLAYER_TEMPLATE := $(BUILD)/generated/player.template
$(PLAYER_TEMPLATE): $(WWW) scripts/pack-page
	@mkdir -p $(@D)
	@command -v esbuild >/dev/null || { scripts/packages advise $(call packages_of,build); exit 1; }
	@scripts/pack-page > $@

$(BUILD)/generated/assets.c: $(WWW) $(PLAYER_TEMPLATE) scripts/bundle-viewer server/http/openapi.json
	@echo "embedding www/ in $@"
	@scripts/bundle-viewer $(SERVED)
	@bytes() { echo '{'; od -An -v -tu1 $$1 | sed 's/[0-9][0-9]*/&,/g'; echo '0}'; }; \
	facts() { printf '"\\"%s\\"", %s,' "$$(cksum < $$1 | tr ' ' -)" "$$(wc -c < $$1)"; }; \
	whole() { echo "{$$(facts $$1) (const unsigned char[])$$(bytes $$1)}"; }; \
	gzipped() { gzip -9n < $$1 > $@.gz && whole $@.gz; }; \
	{ echo '#include "server/http/assets.h"'; \
	  echo "const unsigned char player_template[] = $$(bytes $(PLAYER_TEMPLATE));"; \
	  echo "const unsigned char openapi_template[] = $$(bytes server/http/openapi.json);"; \
	  echo 'const struct asset assets[] = {'; \
	  echo "{\"/player.template\", {$$(facts $(PLAYER_TEMPLATE)) player_template}, $$(gzipped $(PLAYER_TEMPLATE))},"; \
	  for file in $$(find $(SERVED) -type f | LC_ALL=C sort); do \
	      echo "{\"$${file#$(SERVED)}\", $$(whole $$file), $$(gzipped $$file)},"; \
	  done; \
	  echo '{0}};'; } > $@

$(ASSETS_OBJECT): $(BUILD)/generated/assets.c
	$(COMPILE) -c -o $@ $<
