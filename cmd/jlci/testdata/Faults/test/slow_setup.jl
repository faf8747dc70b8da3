@testmodule Slow begin
    sleep(5)
end
@testitem "instant" timeout=2 setup=[Slow] begin end
@testitem "also instant" setup=[Slow] begin end
