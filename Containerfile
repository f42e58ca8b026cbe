# docs/security.md says what a container must allow for the sandbox.
ARG BASE=debian:12-slim
# Only for its /bin/micromamba, with which the build fetches GCC 16.
ARG MICROMAMBA=docker.io/mambaorg/micromamba:2

FROM $MICROMAMBA AS micromamba

FROM $BASE AS build
RUN apt-get update -qq && apt-get install -qq --yes --no-install-recommends ca-certificates make
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY . /source
ARG REFEREE_COMMIT
RUN make -C /source deb

FROM $BASE
# What the studies need besides referee.
ARG PACKAGES="make python3 python3-xlrd r-base-core tesseract-ocr"
COPY --from=build /source/build/referee_*.deb /tmp/
RUN apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends /tmp/referee_*.deb $PACKAGES \
    && rm -rf /tmp/referee_*.deb /var/lib/apt/lists/* && useradd --create-home referee
USER referee
WORKDIR /home/referee
ENTRYPOINT ["referee"]
CMD ["--help"]
