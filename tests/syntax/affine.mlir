// TEST: roundtrip

#map = affine_map<(d0)[s0] -> (d0 * 4 + s0)>
#map1 = affine_map<()[s0] -> (s0, 3)>
#map2 = affine_map<(d0) -> (d0 floordiv 2, d0 mod 3)>
func.func @evaluations(%arg0: index) {
  %0 = affine.apply #map(%arg0)[%arg0]
  %1 = affine.min #map1()[%arg0] {note}
  %2 = affine.max #map2(%arg0)
  return
}
