# The Debian and Ubuntu packages that each job needs. `make packages-GROUP` installs the missing ones.
#   NAME:COMMAND  not needed if COMMAND is on the PATH

# Only this crate's source has the XML of wlroots' protocols.
PACKAGES_wlr := librust-wayland-protocols$(if $(shell grep -s bookworm /etc/os-release),,-wlr)-dev
PACKAGES_build := gcc:$(firstword $(CC)) libc6-dev pkg-config:$(PKG_CONFIG) libisal-dev zlib1g-dev libzstd-dev \
    libmicrohttpd-dev libgnutls28-dev libmd-dev libjansson-dev libpng-dev libjpeg-dev libvpx-dev libxcb1-dev libxcb-shm0-dev \
    libxcb-damage0-dev libxcb-xfixes0-dev libxcb-randr0-dev libxcb-composite0-dev \
    libxcb-shape0-dev libxcb-screensaver0-dev libxcb-dpms0-dev libxcb-imdkit-dev \
    libxcb-xtest0-dev libxcb-xkb-dev libxcb-record0-dev libxcb-res0-dev libxkbcommon-dev libxau-dev \
    libutf8proc-dev libcurl4-openssl-dev:curl-config \
    libwayland-dev wayland-protocols $(PACKAGES_wlr) libpipewire-0.3-dev libsystemd-dev esbuild:esbuild
PACKAGES_demo := $(PACKAGES_build) xvfb xauth x11-apps xterm
PACKAGES_node := nodejs:node npm:npm
# Ubuntu has its browsers as snaps alone, which cannot read a test's files. scripts/browser fetches others.
PACKAGES_browsers := $(if $(shell grep -s '^ID.*ubuntu' /etc/os-release),, \
    chromium:chromium chromium-headless-shell:chromium-headless-shell chromium-driver:chromedriver firefox-esr:firefox-esr)
PACKAGES_egl := libegl-dev libopengl-dev libgl-dev
PACKAGES_sway := sway swaybg grim foot
PACKAGES_mutter := mutter pipewire wireplumber dbus-daemon python3-dbus python3-gi
PACKAGES_peers := liblz4-dev libyuv-dev libswscale-dev
PACKAGES_bench := $(PACKAGES_build) $(PACKAGES_peers) $(PACKAGES_node) xvfb ffmpeg:ffmpeg scrot \
    zstd:zstd curl:curl $(PACKAGES_browsers) xterm xauth fonts-dejavu-core openssl \
    tigervnc-scraping-server x11vnc novnc websockify xdotool imagemagick:convert $(PACKAGES_sway) wayvnc \
    xfwm4 dbus-daemon x11-utils mousepad thunar gimp libreoffice-calc libreoffice-gtk3 \
    at-spi2-core python3-pyatspi python3-opencv
PACKAGES_fuzz := $(PACKAGES_build) clang libclang-rt-dev
PACKAGES_deb := $(PACKAGES_build) dpkg-dev
PACKAGES_dist := $(PACKAGES_deb) meson bison nasm python3
PACKAGES_test-dist := $(PACKAGES_dist) $(PACKAGES_node) debootstrap git curl iproute2
PACKAGES_soak := $(PACKAGES_build) $(PACKAGES_node) xvfb x11-xserver-utils
PACKAGES_test := $(PACKAGES_fuzz) $(PACKAGES_soak) $(PACKAGES_demo) $(PACKAGES_egl) g++ \
    libcmocka-dev gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc libc6-dev-arm64-cross qemu-user \
    $(PACKAGES_browsers) python3-pytest python3-pytest-xdist python3-selenium python3-tk \
    python3-pytest-xvfb python3-xlib git:git python3-venv python3-build \
    fonts-dejavu-core ffmpeg:ffmpeg imagemagick:compare \
    pngcheck openssl curl:curl man-db weston xwayland \
    zstd:zstd xdotool xclip x11-utils x11-xkb-utils mousepad openbox xfwm4 \
    at-spi2-core gnome-calculator gir1.2-gtk-3.0 tigervnc-standalone-server python3-ipykernel python3-jupyter-client python3-numpy python3-pil \
    $(PACKAGES_sway) cage wev wl-clipboard $(PACKAGES_mutter)
PACKAGES_test-desktops := $(PACKAGES_demo) $(PACKAGES_node) x11-utils x11-xkb-utils x11-xserver-utils \
    fonts-dejavu-core openbox xfwm4 $(PACKAGES_sway) xwayland $(PACKAGES_mutter) $(PACKAGES_browsers) \
    gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt5 qtwayland5 python3-tk default-jdk \
    libreoffice-writer libreoffice-calc libreoffice-gtk3 python3-uno at-spi2-core gnome-calculator mousepad xclip procps
PACKAGES_lint := $(PACKAGES_build) $(PACKAGES_peers) $(PACKAGES_egl) $(PACKAGES_node) \
    g++ libcmocka-dev libc6-dev-arm64-cross gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc clang-format clang-tidy shellcheck:shellcheck

packages_of = $(foreach entry,$(sort $(or $(PACKAGES_$(1)),$(error No packages are listed for $(1)))),'$(entry)')

# A target that installs packages then builds in a make of its own, which sees what was installed.
packages-%:
	@scripts/packages install $(call packages_of,$*)

# Plain builds install nothing, and say what is missing before the compiler trips over it.
require_modules = $(PKG_CONFIG) --exists $(1) 2>/dev/null || \
    { $(PKG_CONFIG) --print-errors --short-errors --exists $(1); \
      scripts/packages advise $(call packages_of,build); exit 1; }

.PHONY: library-modules program-modules
library-modules:
	@$(call require_modules,$(LIBRARY_MODULES))
program-modules:
	@$(call require_modules,$(PROGRAM_MODULES) $(ON_DEMAND_MODULES) libcurl wayland-protocols 'libmicrohttpd >= 0.9.75')

$(CORE_OBJECTS): | library-modules
$(APP_OBJECTS): | program-modules

# Installing these would start a service, so they are only unpacked. Debian 12 has promtool in prometheus.
NGINX := $(BUILD)/nginx/usr/sbin/nginx
PROMTOOL := $(BUILD)/promtool/usr/bin/promtool
$(NGINX):
	@scripts/packages unpack $(BUILD)/nginx nginx
$(PROMTOOL):
	@scripts/packages unpack $(BUILD)/promtool promtool prometheus
