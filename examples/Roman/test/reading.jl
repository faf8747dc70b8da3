@testitem "reads years" setup=[Landmarks] begin
    for (year, numeral) in Landmarks.YEARS
        @test arabic(numeral) == year
    end
end

@testitem "reads lower case" setup=[Sample] begin
    @test arabic.(lowercase.(roman.(numbers))) == numbers
end

@testitem "refuses malformed numerals" tags=[:errors] begin
    for text in ["", "IIII", "VX", "MMMM", "12"]
        @test_throws ArgumentError arabic(text)
    end
end

@testitem "reads back every number" tags=[:exhaustive] begin
    @test all(n -> arabic(roman(n)) == n, 1:3999)
end
