FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /chirpline ./cmd/chirpline \
    && mkdir /empty

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /chirpline /usr/local/bin/chirpline
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /empty /out
COPY --from=build --chown=65532:65532 /empty /cache
USER 65532:65532
ENTRYPOINT ["chirpline"]
CMD ["--help"]
